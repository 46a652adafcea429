package input

// abort carries an error from AbortOn to Catch.
type abort struct{ err error }

// AbortOn ends the parsing unless err is nil. It is for a nested format, in which nearly every step can fail and none
// can go on afterwards. As in go/parser, the error unwinds as a panic, so the parser's entry point must defer [Catch].
func AbortOn(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// Catch is deferred, and sets err to the error given to AbortOn. Any other panic goes on.
func Catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case abort:
		*err = caught.err
	default:
		panic(caught)
	}
}
