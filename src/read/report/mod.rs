//! Reports in both formats, legacy Layout and PBIR.
