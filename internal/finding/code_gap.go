package finding

// What tfmod could not read, although it may call a module or hold objects.
const (
	CodeSparseCheckout     = "sparse-checkout"
	CodeSubmodule          = "submodule"
	CodeUnreadableCaller   = "unreadable-caller"
	CodeOwnRepository      = "own-repository"
	CodeStack              = "stack"
	CodeModuleNotInstalled = "module-not-installed"
	CodeModuleOutdated     = "module-outdated"
	CodeMockOutputs        = "mock-outputs"
	CodeWouldWrite         = "would-write"
)
