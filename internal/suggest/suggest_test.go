package suggest

import "testing"

func TestDidYouMean(t *testing.T) {
	known := []string{"dev", "prod", "staging", "aws_subnet.private", "aws_subnet.public", "module.net.aws_route.this"}
	for typed, want := range map[string]string{
		"prdo": "prod", "dve": "dev", "PROD": "prod", "production": "prod", "stagin": "staging", "aws_subnet.pubilc": "aws_subnet.public",
		"aws_route.this": "module.net.aws_route.this", "qa": "", "test": "", "aws_subnet.database": "", "": "",
	} {
		if want != "" {
			want = "; did you mean " + want + "?"
		}
		if got := DidYouMean(typed, known); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}
