// Which state of each study this tab shows (heatdash/web/history/revision.py).

const shown = new Map();

export const shownRevision = (study) => shown.get(study);

export const setRevision = (revision) => shown.set(revision.study, revision);

export const isSameRevision = (a, b) => ["change", "content", "editable"].every((key) => a[key] === b[key]);
