package finding

import (
	"errors"
	"fmt"
	"testing"
)

func TestErrorNamesWhatItKnows(t *testing.T) {
	for want, reason := range map[string]Reason{
		"it is broken":                     {Cause: "it is broken"},
		"main.tf: it is broken":            {Cause: "it is broken", At: Location{File: "main.tf"}},
		"main.tf:3: it is broken; mend it": {Cause: "it is broken", Remedy: "mend it", At: Location{File: "main.tf", Line: 3, Column: 7}},
	} {
		if got := reason.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAsReason(t *testing.T) {
	own := &Reason{Code: CodeSyntax, Cause: "it does not parse"}
	for _, c := range []struct {
		err  error
		want Reason
	}{
		{own, *own},
		{fmt.Errorf("loading: %w", own), *own},
		{errors.Join(errors.New("first"), own), *own},
		{errors.New("the disk is full"), Reason{Code: CodeError, Cause: "the disk is full"}},
	} {
		if got := AsReason(c.err); *got != c.want {
			t.Errorf("%v: got %+v, want %+v", c.err, *got, c.want)
		}
	}
}
