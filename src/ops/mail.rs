//! Mail to customers: trying the server, and a recipient's own say in whether they get any.
