package finding

// Verification compares the real plan of the original with that of the rewrite.
type Verification struct {
	Root        string
	Environment string
	Engine      string
	Moves       int
	// Pending lists the changes that the rewrite does not cause, and Caused those
	// that it does, each as "action address". Anything in Caused fails the run.
	Pending, Caused []string
}
