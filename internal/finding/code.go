package finding

// Programs act on these values of Reason.Code, so none is ever renamed.

// Why a block is not migrated.
const (
	CodePool               = "pool"
	CodeSkipped            = "skipped"
	CodeIgnored            = "ignored"
	CodeNoSource           = "no-source"
	CodeSuperseded         = "superseded"
	CodeNoKey              = "no-key"
	CodeInvalidKey         = "invalid-key"
	CodePositionalKey      = "positional-key"
	CodeHarmfulKey         = "harmful-key"
	CodeDuplicateKeys      = "duplicate-keys"
	CodeSensitiveKey       = "sensitive-key"
	CodeUnknownKey         = "unknown-key"
	CodeMissingInput       = "missing-input"
	CodeNotEvaluated       = "not-evaluated"
	CodeDestroyProvisioner = "destroy-provisioner"
	CodeReplaceTriggeredBy = "replace-triggered-by"
	CodeActionTrigger      = "action-trigger"
	CodeUnknownBlock       = "unknown-block"
	CodeEphemeralGuard     = "ephemeral-guard"
	CodeImportBlock        = "import-block"
	CodeTestFile           = "test-file"
	CodeJSONFile           = "json-file"
	CodeOverrideFile       = "override-file"
	CodeTwinFile           = "twin-file"
	CodeSharedFile         = "shared-file"
	CodeFollows            = "follows"
	CodeCycle              = "cycle"
	CodeNotProven          = "not-proven"
)

// Why a block's objects cannot be moved.
const (
	CodePendingEdit          = "pending-edit"
	CodeUnmatchedObject      = "unmatched-object"
	CodeUnknownInstances     = "unknown-instances"
	CodeEarlierMove          = "earlier-move"
	CodeKeyInUse             = "key-in-use"
	CodeEnvironmentsConflict = "environments-conflict"
	CodeRequiredVersion      = "required-version"
	CodeRootIsCalled         = "root-is-called"
	CodeUnseenEnvironment    = "unseen-environment"
	CodeUnseenCallers        = "unseen-callers"
)

// What is wrong with a state.
const (
	CodeNoState         = "no-state"
	CodeEmptyState      = "empty-state"
	CodeForeignState    = "foreign-state"
	CodeBackendPointer  = "backend-pointer"
	CodePlanNotState    = "plan-not-state"
	CodeInvalidState    = "invalid-state"
	CodeUnreadableState = "unreadable-state"
	CodeEncryptedState  = "encrypted-state"
	CodeOldState        = "old-state"
	CodeNoEngine        = "no-engine"
	CodeEngine          = "engine"
	CodeTimeout         = "timeout"
)

// What is wrong with the command or the configuration.
const (
	CodeUsage                = "usage"
	CodeSettings             = "settings"
	CodeCancelled            = "cancelled"
	CodeUnwritable           = "unwritable"
	CodeVerify               = "verify"
	CodeNotAFolder           = "not-a-folder"
	CodeNoConfiguration      = "no-configuration"
	CodeNoRoot               = "no-root"
	CodeUnreadable           = "unreadable"
	CodeOutsideRepository    = "outside-repository"
	CodeSyntax               = "syntax"
	CodeInvalidConfiguration = "invalid-configuration"
	CodeMissingModule        = "missing-module"
	CodeModuleCycle          = "module-cycle"
	CodeComputedSource       = "computed-source"
	CodeVariable             = "variable"
	CodeVarFile              = "var-file"
	CodeEnvironment          = "environment"
	CodeTerragrunt           = "terragrunt"
	CodeMovesFile            = "moves-file"
	CodeLimit                = "limit"
)

// Why files could not be written.
const (
	CodeFileChanged      = "file-changed"
	CodeReadOnly         = "read-only"
	CodeUnsafePath       = "unsafe-path"
	CodeWriteInProgress  = "write-in-progress"
	CodeInterruptedWrite = "interrupted-write"
	CodeInvalidJournal   = "invalid-journal"
	CodeWriteFailed      = "write-failed"
)

// Why bulk could not serve a repository.
const (
	CodeList             = "list"
	CodeBusy             = "busy"
	CodeClone            = "clone"
	CodeGit              = "git"
	CodeNotGit           = "not-git"
	CodeDirty            = "dirty"
	CodeBranchExists     = "branch-exists"
	CodeUncommittable    = "uncommittable"
	CodeSharedRepository = "shared-repository"
	CodeMemory           = "memory"
	CodeWorker           = "worker"
)

// Anything else: a fault of tfmod, and an error that has no code of its own.
const (
	CodeInternal = "internal"
	CodeError    = "error"
)
