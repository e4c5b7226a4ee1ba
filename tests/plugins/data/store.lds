STORE_1 { global: store_*; local: *; };
STORE_2 { global: store_count; store_split; } STORE_1;
