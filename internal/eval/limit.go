package eval

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/finding"
)

// Limits far above real use, so that a runaway expression is refused before it fills memory.
const (
	maxWeight    = 4_000_000 // Elements in one value; 16 bytes of text count as one.
	maxLength    = 250_000   // Elements directly in one collection, which are seldom shared.
	maxInstances = 200_000   // In one World.
	maxWork      = 100_000_000
	maxBuilt     = 12_000_000 // Elements in the values that one World keeps.
	maxDepth     = 20_000
	maxExponent  = 4096

	maxChoiceNesting = 3
)

var (
	tooLarge = exceed("a value grows past 4 million elements or 64 MB of text")
	tooWide  = exceed("a collection grows past 250,000 elements")
	tooMany  = exceed("it declares more than 200,000 instances")
	tooLong  = exceed("evaluating it takes more than 100 million steps, or nests 20,000 deep")
	tooMuch  = exceed("the values that it needs hold more than 12 million elements together")
)

// exceed makes a failure that try() may not hide, since Terraform would not have it.
func exceed(cause string) *Value {
	failure := fail("%s", cause)
	failure.pastLimit = true
	return failure
}

// refuse records the first limit that is passed. From then on every evaluation fails at once.
func (w *World) refuse(failure *Value, at hcl.Range) *Value {
	if w.limit == nil {
		w.limit = &finding.Reason{
			Code: "limit", Cause: "past the limits of tfmod: " + failure.text,
			Remedy: "check the expression and its inputs, or split the configuration", At: finding.At(at),
		}
	}
	return failure
}

// Err is the limit that evaluation has passed, or nil. After one, no result means anything.
func (w *World) Err() *finding.Reason { return w.limit }
