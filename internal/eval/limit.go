package eval

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/finding"
)

// Limits far above real use, so that a runaway expression is refused before it fills memory.
const (
	maxWeight    = 4_000_000  // Elements in one value; 16 bytes of text count as one.
	maxLength    = 250_000    // Elements directly in one collection, which are seldom shared.
	maxInstances = 200_000    // In one World.
	maxSteps     = 30_000_000 // In one World, and again in each Fork and Variant.
	maxBuilt     = 12_000_000 // Elements in the values that one World keeps.
	maxDepth     = 20_000
	maxExponent  = 4096

	maxChoiceNesting = 3
)

// A step takes about as long as reading a loop's variable. Other work counts as the steps that it is worth.
const (
	stepsOfElement  = 4    // To build one.
	stepsOfCty      = 15   // For each call of cty, and each element that goes in or comes out.
	stepsOfOperator = 50   // cty computes with 512 bits.
	stepsOfMapping  = 20   // To convert one, beside its elements.
	stepsOfSymbol   = 16   // It keeps its operands alive, which the collector then has to visit.
	stepsOfPattern  = 250  // To compile a regular expression.
	stepsOfFraction = 1500 // To print a number that is not whole.

	weightOfPrinting = 12 // cty prints both elements to compare them, unless they are strings.
)

var (
	tooLarge = exceed("a value grows past 4 million elements or 64 MB of text")
	tooWide  = exceed("a collection grows past 250,000 elements")
	tooGreat = exceed("a number has more than 1,200 digits before or after its point")
	tooMany  = exceed("it declares more than 200,000 instances")
	tooLong  = exceed("evaluating it takes more than 30 million steps")
	tooDeep  = exceed("its expressions and references nest more than 20,000 deep")
	tooMuch  = exceed("the values that it needs hold more than 12 million elements together")

	interrupted = exceed("the run was interrupted")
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
			Code: finding.CodeLimit, Cause: "past the limits of tfmod: " + failure.text,
			Remedy: "check the expression and its inputs, or split the configuration", At: finding.At(at),
		}
	}
	return failure
}

// step counts the evaluation of one expression, and gives the limit that stands in its way, or nil.
func (s *Scope) step() *Value {
	w := s.world
	s.spend(1)
	switch {
	case w.limit != nil, *s.steps > maxSteps:
		return tooLong
	case w.depth > maxDepth:
		return tooDeep
	case w.built > maxBuilt:
		return tooMuch
	}
	select {
	case <-w.done:
		return interrupted
	default:
		return nil
	}
}

func (s *Scope) spend(steps int) { *s.steps += steps }

// afford spends the steps of work that is yet to be done, and reports whether they were left.
func (s *Scope) afford(steps int) bool {
	s.spend(steps)
	return *s.steps <= maxSteps
}

// Err is the limit that evaluation has passed, or nil. After one, no result means anything.
func (w *World) Err() *finding.Reason { return w.limit }
