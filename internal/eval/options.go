package eval

// Options lists the values that an unknown position picks from, or is nil for any other value.
func (v *Value) Options() []*Value {
	if v.Op() != opChoice {
		return nil
	}
	return v.items[2].Items()
}
