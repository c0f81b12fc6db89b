// The single file's worker, which is sent its program.

import start from "../worker.js";

onmessage = ({ data }) => start({ module_or_path: data }).catch(reportError);
