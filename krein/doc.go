// Package krein trains networks, derives their indefinite kernels, and fits kernel machines.
//
// # One architecture, several machines
//
// An [Arch] describes a network's layers. From it come the trainable network ([Arch.Trainer]) and the
// Kreĭn kernel that shares the network's feature map ([Arch.Kernel]). That kernel is indefinite as a rule,
// so its machine is [KreinSVC] and not [SVC]. [Flatten] writes the network out in those features.
//
// # Recipes and models
//
// A recipe is an immutable value: required arguments go to its constructor, options are chained, and a verb
// such as Fit ends the chain. A setter never panics. The first bad argument is kept, and the verb returns it.
// Fit gives a [Model], which is safe for concurrent use, and which [Save] and [Load] keep bit for bit.
//
// # Data
//
// A [*Data] is immutable too, and holds features or a Gram matrix, with optional labels, names and weights.
// Classes are in sorted order. With two classes there is one score, positive for the second.
//
// # Long computations
//
// Whatever can run long takes a context first. Cancelling it stops the work within a second, and it carries
// a progress listener ([WithProgress]) and a memory limit ([WithMemoryLimit]). The same seed gives the same
// result on any number of cores. Between processors with different vector instructions results differ by
// rounding.
//
// # Notebooks
//
// In a notebook each cell is a new process: keep recipes in variables and get models from [Cached].
package krein
