//! What is known of each Power Query connector.
