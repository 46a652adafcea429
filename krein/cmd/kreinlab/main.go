// Kreinlab sets up a Jupyter kernel for the Kreinlab library, opens the tutorials in JupyterLab, runs notebooks
// from the terminal, and applies saved models to files. Run "kreinlab help" for its commands; docs/installing.md says
// what it installs and where.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/predict"
	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/setup"
)

const usage = `Usage:
  kreinlab [flags]                        set up, then open the tutorials in JupyterLab
      -dir DIR        work in DIR, with a copy of the tutorials
      -ip ADDRESS     listen on ADDRESS (127.0.0.1)
      -port N         listen on port N (the first free one from 8888)
      -base-url PATH  serve under PATH, behind a proxy
      -no-browser     only print the address
  kreinlab install [flags]                set up only
      -dir DIR        also copy the tutorials to DIR
      -trust          also trust the tutorials, so that their saved charts are interactive
  kreinlab doctor                         check the set-up, changing nothing
  kreinlab run [-out DIR] NOTEBOOK...     execute notebooks; write each, and its HTML, to DIR (executed)
  kreinlab export [-out DIR] NOTEBOOK...  write the HTML of notebooks as they are
  kreinlab predict [flags] MODEL FILE     print a saved model's predictions for FILE as CSV; needs no set-up
      -out PATH       write them to PATH
      -id NAME        the column of ids (the one that a chain was trained with)
      -ignore A,B     leave columns out
      -label-at N     leave out the labels in column N, counted from 0
      -series         every column is a time step, and none a label
      -channels N, -resize HxW   convert an image or a folder of them (to the shape that the model takes)
      -sheet NAME, -variable NAME, -strings COLUMN, -separator C, -decimal C, -encoding NAME, -header BOOL,
      -ignore-lines 2,9, -missing-marks A,B, -zero-based and -transpose are the options of krein.Read

Environment:
  KREINLAB_HOME    where the tools are kept (~/.local/share/kreinlab)
  KREINLAB_SOURCE  the library's source (the enclosing checkout, or what kreinlab was built from)
  JUPYTER_TOKEN    JupyterLab's token (a random one)
`

// errUsage marks a mistake on the command line.
var errUsage = errors.New(`see "kreinlab help"`)

// A command declares its flags and returns what to do once they are parsed.
type command struct {
	takesNotebooks bool
	declare        func(*flag.FlagSet) action
}

type action func(ctx context.Context, in *setup.Installation, out io.Writer, notebooks []string) error

var commands = map[string]command{
	"":        {false, lab},
	"install": {false, install},
	"doctor":  {false, doctor},
	"run":     {true, func(flags *flag.FlagSet) action { return convert(flags, true) }},
	"export":  {true, func(flags *flag.FlagSet) action { return convert(flags, false) }},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := dispatch(ctx, os.Args[1:], os.Stdout)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case err == nil:
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case interrupted:
		fmt.Fprintln(os.Stderr, "kreinlab: interrupted; the steps already taken are kept")
		os.Exit(130)
	default:
		fmt.Fprintln(os.Stderr, "kreinlab:", err)
		if errors.Is(err, errUsage) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}

func dispatch(ctx context.Context, args []string, out io.Writer) error {
	name := ""
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		name, args = args[0], args[1:]
	}
	if name == "help" {
		return flag.ErrHelp
	}
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	if name == "predict" {
		return runPredict(ctx, flags, args, out)
	}
	c, ok := commands[name]
	if !ok {
		return fmt.Errorf("there is no command %q: %w", name, errUsage)
	}
	act := c.declare(flags)
	operands, err := parse(flags, args)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", err, errUsage)
	case c.takesNotebooks && len(operands) == 0:
		return fmt.Errorf("%s needs a notebook: %w", name, errUsage)
	case !c.takesNotebooks && len(operands) > 0:
		return fmt.Errorf("unexpected argument %q: %w", operands[0], errUsage)
	}
	in, err := setup.New(out)
	if err != nil {
		return err
	}
	return act(ctx, in, out, operands)
}

// runPredict is the one command that has no use for an installation.
func runPredict(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	command := predict.Declare(flags)
	operands, err := parse(flags, args)
	if err != nil {
		return fmt.Errorf("%w: %w", err, errUsage)
	}
	if len(operands) != 2 {
		return fmt.Errorf("predict needs a model and a file: %w", errUsage)
	}
	return command.Run(ctx, out, operands[0], operands[1])
}

// parse reads flags wherever they stand among the operands.
func parse(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return operands, err
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}
