package suggest

import "testing"

func TestHint(t *testing.T) {
	for name, expected := range map[string]string{
		"scroe":   `; did you mean "score"?`,
		"SCALE":   `; did you mean "scale"?`,
		"ｌｏａｄ":    `; did you mean "load"?`,
		"lod":     `; did you mean "load"?`,
		"loop":    "; the choices are scale, score, load",
		"weather": "; the choices are scale, score, load",
	} {
		if hint := Hint(name, []string{"scale", "score", "load"}); hint != expected {
			t.Errorf("%s gives %s", name, hint)
		}
	}
}
