package number

// Row reads lines of delimited numbers into columns.
type Row struct {
	Point, Delimiter, EOL byte
	// Cell j of row i goes to Values[j*Stride+i]. If its Style is not 0, that goes to the
	// same index in Styles, and is merged into Seen[j]. There are len(Seen) columns.
	Values []float64
	Styles []Style
	Stride int
	Seen   []Style
}

// Scan reads cells from text[at:], which ends with EOL, into row i from column j, for as
// long as each is a bare number. It returns the next column, where its cell starts, and
// whether the line has ended.
func (r *Row) Scan(text []byte, at, i, j int) (column, next int, last bool) {
	if c := text[at]; j >= len(r.Seen) || c > '9' || c < '+' || c == r.Delimiter { // A word or a blank.
		return j, at, false
	}
	j, at, last = r.scanPlain(text, at, i, j)
	if last {
		return j, at, true
	}
	return r.scanPortably(text, at, i, j)
}

func (r *Row) scanPortably(text []byte, at, i, j int) (column, next int, last bool) {
	for ; j < len(r.Seen) && !last; j++ {
		v, style, n := Scan(text[at:], r.Point)
		end := at + n
		if n == 0 {
			break
		}
		if text[end] != r.Delimiter {
			if text[end] == '\r' && r.EOL == '\n' {
				end++
			}
			last = text[end] == r.EOL
			if !last {
				break
			}
		}
		r.Set(i, j, v, style)
		at = end + 1
	}
	return j, at, last
}

// Set stores cell j of row i.
func (r *Row) Set(i, j int, v float64, style Style) {
	r.Values[j*r.Stride+i] = v
	if style != 0 {
		r.Styles[j*r.Stride+i] = style
		r.Seen[j] |= style
	}
}
