//! How the service reaches each source: directly, or through a gateway.
