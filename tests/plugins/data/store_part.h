typedef enum { PART_BROKEN, PART_OK } part_status;
part_status store_part(int* out);
