package finding

// Hazard is something other than position that makes Terraform replace or recreate objects.
type Hazard struct {
	Rule    string // A stable id, such as "module-depends-on".
	Address string // Within its module; may be empty.
	Cause   string
	Remedy  string
	At      Location
}
