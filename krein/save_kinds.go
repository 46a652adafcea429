package krein

// newRecord returns an empty record of the given kind, or nil. A kind's name and record never change once
// released; docs/model-files.md describes them.
func newRecord(kind string) modelRecord {
	switch kind {
	case "scaled":
		return new(scaledRecord)
	case "svm":
		return new(svmRecord)
	case "machine":
		return new(machineRecord)
	case "tuned":
		return new(tunedRecord)
	case "flat":
		return new(flatRecord)
	case "max-margin":
		return new(separatorRecord)
	case "projection":
		return new(projectionRecord)
	case "nystrom":
		return new(nystromRecord)
	case "network":
		return new(networkRecord)
	}
	return nil
}
