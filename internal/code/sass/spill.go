package sass

// IsSpill reports whether ptxas lists the instruction at an address as a spill or a reload.
// Its space says where it goes: under enable_smem_spilling, some go to shared memory.
func (n *Notes) IsSpill(address uint64) bool { return n.spills[address] }
