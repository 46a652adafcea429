package notebook

import (
	"os"

	"github.com/janpfeifer/gonb/gonbui/comms"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Kernel returns the id of the kernel in its Jupyter server. It is empty if
// there is no server, as under nbconvert, and then no browser can answer.
func Kernel() string {
	if !Active() {
		return ""
	}
	return os.Getenv(protocol.GONB_JUPYTER_KERNEL_ID_ENV)
}

// Listen passes on what the browser sends to the address, in no certain order. It lasts
// as long as the cell, since GoNB hangs on a message whose listener has left.
func Listen(address string, receive func(message string)) {
	comms.Subscribe(address, func(_, message string) { receive(message) })
}
