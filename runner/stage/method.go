package stage

// Method describes a registered stage in the prose of methods.md.
type Method struct {
	// Name is a noun phrase in English, such as "a random forest".
	Name string
	// Source is the publication that defines it. It may be empty.
	Source Publication
}

// Publication is a reference. Citation is its short form, such as "Breiman, 2001".
type Publication struct{ Citation, Reference string }

// methods is written during initialisation only.
var methods = map[string]Method{}

// RegisterMethod describes the stage registered as use. That is optional. Call it from init.
func RegisterMethod(use string, m Method) { methods[use] = m }

// LookupMethod returns the description of the stage registered as use, if it has one.
func LookupMethod(use string) (Method, bool) {
	m, ok := methods[use]
	return m, ok
}
