package value

// String is what Ansible shows where omit is made text.
func (Omit) String() string { return "<<Omit>>" }
