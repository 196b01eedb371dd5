package finding

// Log names one container's log, and holds the lines that were chosen from it. Its JSON is a public contract.
type Log struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Container string `json:"container"`
	// Previous selects the run before the present one.
	Previous bool     `json:"previous"`
	Lines    []string `json:"lines"`
}
