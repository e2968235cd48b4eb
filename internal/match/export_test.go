package match

import "slices"

// StepNames lists the steps of matching in order.
func StepNames() (names []string) {
	for _, step := range steps() {
		names = append(names, step.name)
	}
	return names
}

// PairWithout is Pair with one step left out.
func PairWithout(in Input, name string) (*Result, error) {
	return newMatcher(in, slices.DeleteFunc(steps(), func(s step) bool { return s.name == name })).run()
}
