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

// Replacement is an object that keeps an instance, and that the next plan would replace.
type Replacement struct {
	Root        string // The root's folder.
	Environment string
	Address     string // Where the object is after the moves.
	Cause       string // Such as "cidr_block changes".
	// Certain is unset where it is not known whether the provider can make that change in place.
	Certain bool
	Remedy  string // How to keep the object, if tfmod knows a way.
}

// Environment says what was read for one deployment of a root.
type Environment struct {
	Name      string
	Workspace string
	VarFiles  []string // In order of precedence, those loaded automatically included.
	// State is the file or the command that gave the state. If it is empty, the
	// moves come from the configuration and are not checked against state.
	State string
	// Revision is the state's lineage and serial, which change with every write. It is empty if the state has none.
	Revision string
}
