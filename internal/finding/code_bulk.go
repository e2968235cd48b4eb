package finding

// CodeStaleBranch says that a branch of bulk's was made from an older commit or state.
const CodeStaleBranch = "stale-branch"
