package jinja

// expr may give a *thunk, so that a part of a variable can be taken without evaluating the rest.
type expr interface{ eval(*frame) any }

type (
	literal struct{ v any }
	// embedded is a string with Jinja in it, in one of the places where Ansible still evaluates that.
	embedded  struct{ text string }
	variable  struct{ name string }
	listExpr  []expr
	tupleExpr []expr
	// dictExpr has keys and values in turn.
	dictExpr      []expr
	attributeExpr struct {
		of   expr
		name string
	}
	itemExpr  struct{ of, key expr }
	sliceExpr struct {
		of     expr
		bounds [3]expr
	}
	unaryExpr struct {
		operator string
		operand  expr
	}
	binaryExpr struct {
		operator    string
		left, right expr
	}
	concatExpr  []expr
	compareExpr struct {
		operators []string
		operands  []expr
	}
	choiceExpr struct{ test, yes, no expr }
	callExpr   struct {
		callee expr
		arguments
	}
	// applyExpr is a filter or a test, whose input is its first argument.
	applyExpr struct {
		use
		arguments
	}
	// captureExpr is what a body puts out.
	captureExpr []statement
	macroExpr   struct {
		name                                string
		parameters                          []string
		defaults                            []expr
		body                                []statement
		usesVarargs, usesKwargs, usesCaller bool
	}
	// importExpr gives the names that another template sets.
	importExpr struct {
		file        expr
		withContext bool
	}
)

type arguments struct {
	positional, named   []expr
	names               []string
	spread, spreadNamed expr
}

// use is the naming of a filter, a test or a lookup.
type use struct {
	kind, name string
	line       int
}

type statement struct {
	line int
	action
}

type action interface{ execute(*frame, *output) }

type (
	dataStatement  struct{ text any }
	printStatement struct{ expr }
	ifStatement    struct {
		test    expr
		yes, no []statement
	}
	forStatement struct {
		target, items, filter expr
		body, otherwise       []statement
		isRecursive           bool
	}
	setStatement  struct{ target, value expr }
	withStatement struct {
		settings []setStatement
		body     []statement
	}
	includeStatement struct {
		file                        expr
		ignoresMissing, withContext bool
	}
	fromStatement struct {
		importExpr
		names, aliases []string
	}
	extendsStatement struct{ file expr }
	blockStatement   struct {
		name                 string
		body                 []statement
		isScoped, isRequired bool
	}
)
