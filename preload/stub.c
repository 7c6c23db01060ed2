/* An empty 32-bit library. A 32-bit program preloads it in place of the shim, which its loader
 * would complain of, and passes LD_PRELOAD on to its 64-bit children. */
typedef int EmptyFilesAreNotC;
