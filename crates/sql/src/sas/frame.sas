/* Removes this program's tables from WORK. */
%macro dv_clear;
  data work.dv_w0_one;
    dv_one = 1;
  run;
  proc datasets library=work nolist;
    delete dv_w:;
  quit;
%mend dv_clear;

%macro dv_perform(steps);
  %dv_clear
  data work.dv_w0_one;
    dv_one = 1;
  run;
  %&steps
  %if &dv_stop %then %let syscc = 8;
%mend dv_perform;

/* Runs the macro dv_steps. With a lock, it runs alone, and a load that fails is backed out. */
%macro dv_run(lock=);
  %global dv_stop;
  %local dv_options;
  %let dv_stop = 0;
  %if &syscc > 4 %then %do;
    %put ERROR: An earlier step failed, so the vault was left alone.;
    %return;
  %end;
  %if "%upcase(&sysencoding)" ne "UTF-8" %then %do;
    %put ERROR: Digests are of UTF-8 text. Start SAS with ENCODING=UTF-8.;
    %let syscc = 8;
    %return;
  %end;
  %if %length(&lock) > 0 %then %do;
    lock &lock;
    %if &syslckrc > 0 %then %do;
      %put ERROR: Another load is running, or create.sas has not been run.;
      %let syscc = 8;
      %return;
    %end;
  %end;
  %let dv_options = %sysfunc(getoption(validvarname, keyword)) %sysfunc(getoption(obs, keyword))
    %sysfunc(getoption(firstobs, keyword)) %sysfunc(getoption(syntaxcheck))
    %sysfunc(getoption(dmssynchk)) %sysfunc(getoption(quotelenmax));
  options validvarname=any obs=max firstobs=1 nosyntaxcheck nodmssynchk noquotelenmax;
  %if %length(&lock) > 0 %then %dv_perform(dv_back_out);
  %if &syscc <= 4 %then %dv_perform(dv_steps);
  %if %length(&lock) > 0 %then %do;
    %if &syscc > 4 %then %do;
      %let syscc = 0;
      %let dv_stop = 0;
      %dv_perform(dv_back_out)
      %let syscc = 8;
    %end;
    lock &lock clear;
  %end;
  %dv_clear
  options &dv_options;
%mend dv_run;
