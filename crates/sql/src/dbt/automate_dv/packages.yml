packages:
  - package: Datavault-UK/automate_dv
    version: 0.11.5
