//! Secrets and personal data: finds them, and masks them before anything else sees the model.
