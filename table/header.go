package table

// Header is what a well log's file says besides its values, so that an output can repeat it.
type Header struct {
	// Well, Parameters and Curves hold the lines of the LAS sections of those names.
	Well, Parameters, Curves []HeaderItem
	// Other holds lines of free text.
	Other []string
}

// HeaderItem is a line of a LAS header: MNEMONIC.UNIT VALUE : DESCRIPTION.
type HeaderItem struct{ Mnemonic, Unit, Value, Description string }
