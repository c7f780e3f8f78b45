package aim

// Order is equal for runs whose events come in the same order.
func (s *Shape) Order() uint64 { return s.order }
