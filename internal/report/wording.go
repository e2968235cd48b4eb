package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The sentences that several formats share.
const (
	keyWarning   = "Editing a field that a key is made of replaces that object, unless you add a moved block for it."
	pinAdvice    = "--pin writes today's values down by key, so that they stop shifting"
	uncheckedTag = "not checked against state"
	notRead      = "not read: "
	wrongInputs  = "If nobody removed these items, tfmod read the wrong variables: pass --var-file or --var as you do to plan."
)

// Count is a number with its noun, such as "1 move" or "1,200 moves".
func Count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	switch {
	case n == 1:
		return digits + " " + noun
	case strings.HasSuffix(noun, "ry"):
		return digits + " " + strings.TrimSuffix(noun, "y") + "ies"
	}
	return digits + " " + noun + "s"
}

// some lists the first few names, and counts the rest.
func some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// joined leaves out the empty parts.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// oneLine folds an expression onto a line of bearable length.
func oneLine(text string) string {
	const limit = 120
	return atMost(inOneLine(text), limit)
}

func inOneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func atMost(text string, characters int) string {
	if len(text) <= characters {
		return text
	}
	if runes := []rune(text); len(runes) > characters {
		return string(runes[:characters]) + "…"
	}
	return text
}

// unread counts the gaps, and is empty for none.
func (s Summary) unread() string {
	if s.Gaps == 0 {
		return ""
	}
	return Count(s.Gaps, "part") + " could not be read"
}

func (l Location) String() string {
	if l.Line > 0 {
		return l.File + ":" + strconv.Itoa(l.Line)
	}
	return l.File
}

func (l Location) prefix() string {
	switch l.File {
	case "":
		return ""
	case ".":
		return "./: "
	}
	return l.String() + ": "
}

func (n Note) String() string { return n.At.prefix() + n.Text }

func (r Reason) String() string { return r.At.prefix() + joined("; ", r.Cause, r.Remedy) }

func (p Proof) String() string {
	return fmt.Sprintf("%s compared before and after, on %s of inputs; no value differs", Count(p.Expressions, "rewritten expression"), Count(p.Inputs, "set"))
}

func (v Verification) String() string {
	outcome := "tfmod causes no other change"
	if len(v.Caused) > 0 {
		outcome = "the rewrite would cause " + some(v.Caused, 10)
	}
	if len(v.Pending) > 0 {
		outcome += "; pending before: " + some(v.Pending, 5)
	}
	return fmt.Sprintf("%s plans %s in %s; %s", v.Engine, Count(v.Moves, "move"), rootLabel(v.Root, v.Environment), outcome)
}

// rootLabel names an environment of a root.
func rootLabel(root, environment string) string {
	if root == "." {
		root = "./"
	}
	if environment == "" || environment == "default" {
		return root
	}
	return root + " (" + environment + ")"
}

func (e Environment) variables() string {
	if len(e.VarFiles) == 0 {
		return "no var files"
	}
	return "var files " + strings.Join(e.VarFiles, ", ")
}

func (e Environment) String() string {
	state, workspace := uncheckedTag, ""
	if e.Checked {
		state = "state from " + e.State
	}
	if e.Workspace != "" && e.Workspace != "default" && e.Workspace != e.Name {
		workspace = "workspace " + e.Workspace
	}
	return joined("; ", workspace, state, e.variables())
}

// why is the cause for which a block stays, with its place if that is elsewhere.
func (b Block) why() string {
	if b.Reason == nil {
		return ""
	}
	if b.Reason.At.String() == b.At.String() {
		return b.Reason.Cause
	}
	return b.Reason.At.prefix() + b.Reason.Cause
}

func (b Block) remedy() string {
	if b.Reason == nil {
		return ""
	}
	return b.Reason.Remedy
}

// stillPositional lists each place once, whether the rewrite or the simulation found it.
func (b Block) stillPositional() []Note {
	notes := slices.Clone(b.Positional)
	if b.Stability != nil {
		for _, cause := range b.Stability.Causes {
			if !slices.ContainsFunc(b.Positional, func(n Note) bool { return n.At.String() == cause.At.String() }) {
				notes = append(notes, cause)
			}
		}
	}
	return notes
}

// callers lists the addresses of a block from the roots, if they say more than its own.
func (b Block) callers() []string {
	if len(b.Addresses) == 1 && b.Addresses[0] == b.Address {
		return nil
	}
	return b.Addresses
}

// tally is the one-line outcome of a migration.
func (d *Document) tally() string {
	s, verb := d.Summary, " to migrate"
	if d.Written {
		verb = " migrated"
	}
	parts := []string{Count(s.Migrated, "block") + verb}
	if s.Migrated > 0 || s.Moves > 0 {
		parts = append(parts, Count(s.Moves, "move"))
	}
	if s.Pins > 0 {
		parts = append(parts, Count(s.Pins, "pin"))
	}
	if s.Left > 0 {
		parts = append(parts, strconv.Itoa(s.Left)+" left")
	}
	if s.Skipped > 0 {
		parts = append(parts, strconv.Itoa(s.Skipped)+" skipped")
	}
	return joined(", ", append(parts, counted(s.Destroys, "destroy"), counted(s.Hazards, "hazard"), s.unread(), counted(s.Errors, "error"))...)
}

// counted is Count, but empty for none.
func counted(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return Count(n, noun)
}

func (r Root) moves() bool { return len(r.Moves)+len(r.Scripts) > 0 }

func (d *Document) unchecked() bool {
	return slices.ContainsFunc(d.Roots, func(r Root) bool {
		return r.moves() && slices.ContainsFunc(r.Environments, func(e Environment) bool { return !e.Checked })
	})
}

func (d *Document) scripts() []string {
	var scripts []string
	for _, root := range d.Roots {
		scripts = append(scripts, root.Scripts...)
	}
	return scripts
}

// expectedPlan says what a reviewer should see in the next plan.
func (d *Document) expectedPlan() string {
	if len(d.Replacements) > 0 {
		return "moves and the destroys and replacements listed above, besides any change that was already pending"
	}
	if d.Summary.Destroys > 0 {
		return "moves and the destroys listed above, besides any change that was already pending"
	}
	if len(d.Replacements) > 0 {
		return "moves and the replacements listed above, besides any change that was already pending"
	}
	return "only moves, besides any change that was already pending"
}
