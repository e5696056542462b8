//! Limits, capacities and dates of the service.
