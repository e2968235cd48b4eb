package engine

// traits say what a backend writes when it is only asked to read.
type traits struct {
	// createsDefault: it lists "default" with or without state, and creates that state when it is opened.
	// Every backend does so for a named workspace, but lists only those that exist.
	createsDefault bool
	// createsOnInit: init creates a workspace or a table that no listing could have shown to be missing.
	createsOnInit bool
}

var backends = map[string]traits{
	"local": {}, "http": {}, "s3": {}, "cos": {}, "oss": {}, "oci": {}, "consul": {},
	"gcs": {createsDefault: true}, "kubernetes": {createsDefault: true}, "azurerm": {createsDefault: true},
	"pg": {createsOnInit: true}, "cloud": {createsOnInit: true}, "remote": {createsOnInit: true},
}

// traitsOf expects the worst of a backend that it does not know.
func traitsOf(backend string) traits {
	if t, known := backends[backend]; known {
		return t
	}
	return traits{createsDefault: true, createsOnInit: true}
}

// InitMayCreate reports whether initialising a backend of this type can create something in it.
func InitMayCreate(backend string) bool {
	t := traitsOf(backend)
	return t.createsDefault || t.createsOnInit
}

// createsDefaultUnchecked leaves out kubernetes, which gets settings with which it cannot create a state.
func createsDefaultUnchecked(backend string) bool {
	return traitsOf(backend).createsDefault && backend != "kubernetes"
}
