package hclgen

import "testing"

func TestNouns(t *testing.T) {
	for singular, plural := range map[string]string{"zone": "zones", "policy": "policies", "deploy": "deploys", "box": "boxes", "address": "addresses", "dns": "dns"} {
		if Plural(singular) != plural || Singular(plural) != singular {
			t.Errorf("%s and %s give %s and %s", singular, plural, Plural(singular), Singular(plural))
		}
	}
}
