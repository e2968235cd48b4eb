package state

import (
	"fmt"

	"github.com/tfmod/tfmod/internal/finding"
)

const (
	maxSize    = 1 << 30 // Bytes of UTF-8.
	maxDepth   = 256
	maxObjects = 2_000_000
	maxValues  = 1_000_000 // In one attribute. A larger one is unknown.
	// Printing a number takes time and memory in proportion to its magnitude.
	maxNumberLength   = 2000
	maxExponentDigits = 3
)

const exportState = "export it with `terraform state pull` or `tofu state pull` and pass that with --state"

func missing(why string) *finding.Reason {
	return &finding.Reason{Code: finding.CodeNoState, Cause: "no state: " + why,
		Remedy: "check the workspace; if the state is kept elsewhere, " + exportState}
}

func empty() *finding.Reason {
	return &finding.Reason{Code: finding.CodeEmptyState, Cause: "the state is empty: it holds no resources",
		Remedy: "check the workspace and the backend, or name the right state with --state; if nothing is deployed, use --no-state"}
}

func encrypted() *finding.Reason {
	return &finding.Reason{Code: finding.CodeEncryptedState, Cause: "the state is encrypted",
		Remedy: "let OpenTofu decrypt it: pipe `tofu state pull` into tfmod with --state -"}
}

func old() *finding.Reason {
	return &finding.Reason{Code: finding.CodeOldState, Cause: "the state was written before Terraform 0.12",
		Remedy: "upgrade to Terraform 1.1 or later, which moved blocks need, and apply once"}
}

func backendPointer() *finding.Reason {
	return &finding.Reason{Code: finding.CodeBackendPointer, Cause: "this file only points to a backend and is not the state",
		Remedy: "to get the state, " + exportState}
}

func plan() *finding.Reason {
	return &finding.Reason{Code: finding.CodePlanNotState, Cause: "this is a plan, not a state, and the prior state in a plan already has pending moves applied",
		Remedy: "to get the state, " + exportState}
}

func unreadable(err error) *finding.Reason {
	return &finding.Reason{Code: finding.CodeUnreadableState, Cause: "the state cannot be read: " + err.Error(),
		Remedy: "pass a readable state file with --state"}
}

// invalid takes a fixed text: nothing of the state may reach an error.
func invalid(why string) *finding.Reason {
	return &finding.Reason{Code: finding.CodeInvalidState, Cause: "not a valid state: " + why, Remedy: exportState}
}

func overLimit(format string, limit int) *finding.Reason {
	return &finding.Reason{Code: finding.CodeLimit, Cause: "the state " + fmt.Sprintf(format, limit),
		Remedy: "check that this is the right file; a real state that is past the limit has to be split or trimmed first"}
}

func tooLarge() *finding.Reason { return overLimit("is larger than the limit of %d MiB", maxSize>>20) }

func tooDeep() *finding.Reason {
	return overLimit("is nested deeper than the limit of %d levels", maxDepth)
}

func device() *finding.Reason {
	return &finding.Reason{Code: finding.CodeLimit, Cause: "the state is a device, not a file",
		Remedy: "pass a file with --state, or --state - for standard input"}
}
