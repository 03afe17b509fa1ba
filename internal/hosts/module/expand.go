package module

import "strings"

// ExpandFunction sets $_text to its argument with $NAME, ${NAME} and a leading ~ expanded, and leaves alone what has no value.
// It asks printenv, since the shell has variables of its own that the environment has not.
const ExpandFunction = `
expand() {
	_rest=$1 _text=
	while case $_rest in *\$*) ;; *) false ;; esac; do
		_text=$_text${_rest%%\$*} _rest=${_rest#*\$}
		case $_rest in
		\{*\}*) _name=${_rest%%\}*}; _written=$_name\} _name=${_name#?} ;;
		*) _name=${_rest%%[!A-Za-z0-9_]*}; _written=$_name ;;
		esac
		_rest=${_rest#"$_written"} _found=
		case $_name in [A-Za-z_]*) _found=$(printenv "$_name" 2>/dev/null && echo .) ;; esac
		if [ "$_found" ]; then _text=$_text${_found%??}; else _text=$_text\$$_written; fi
	done
	_text=$_text$_rest
	_name=${_text%%/*}
	case $_name in
	\~*[!A-Za-z0-9._-]* | \~[0-9-]*) ;;
	\~*) eval "_found=$_name"; _text=$_found${_text#"$_name"} ;;
	esac
}
`

// Expand fills in the host's variables and home folders. It asks the host only for text that has any.
func (c *Call) Expand(text string) (string, error) {
	if !strings.HasPrefix(text, "~") && !strings.Contains(text, "$") {
		return text, nil
	}
	return c.Must(ExpandFunction+`expand "$1"; printf %s "$_text"`, text)
}

// Path returns a parameter as Expand leaves it.
func (c *Call) Path(name string) (string, error) { return c.Expand(c.String(name)) }
