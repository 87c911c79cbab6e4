package date

import (
	"testing"
	"time"
)

func TestLiteral(t *testing.T) {
	const day = "2020-01-31 00:00:00"
	for text, expected := range map[string]string{
		"2020-01-31": day, "2020/1/31": day, "20200131": day, "2020年1月31日": day, "31 Jan 2020": day,
		"2020-1-31 8:30": "2020-01-31 08:30:00", "2020-01-31 08:30:05": "2020-01-31 08:30:05",
		"2020-13-01": "", "May": "", "03/04/2019": "", "01/02/03": "",
	} {
		actual := ""
		if seconds, ok := Literal(text); ok {
			actual = time.Unix(int64(seconds), 0).UTC().Format(time.DateTime)
		}
		if actual != expected {
			t.Errorf("%s is read as %q, expected %q", text, actual, expected)
		}
	}
}
