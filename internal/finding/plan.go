package finding

// Move is one moved block, with addresses as they are written.
type Move struct {
	From, To string
}

// Destroy is an object in state that no instance claims, so the next plan would destroy it.
type Destroy struct {
	Root        string // The root's folder.
	Environment string
	Address     string // Where the object is in state.
	MovedTo     string // Where it is moved all the same, in case the variables were wrong. May be empty.
	// Successor is the new instance at the object's position: an update may have become a replacement.
	Successor string
}

// Environment says what was read for one deployment of a root.
type Environment struct {
	Name      string
	Workspace string
	VarFiles  []string // In order of precedence, those loaded automatically included.
	// State is the file or the command that gave the state. If it is empty, the
	// moves come from the configuration and are not checked against state.
	State string
}
