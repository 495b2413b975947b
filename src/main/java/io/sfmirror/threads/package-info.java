/**
 * Background threads, and working on several things at once.
 *
 * <p>In a sync, main does the preflight and the probes, while open-database connects and reads the
 * checkpoints. It then waits for the object threads. Each of those owns one connection, which holds
 * its table's lock, and sends that table's statements.
 *
 * <p>Each read has a thread, read-TABLE, that downloads, parses and encodes rows, with one more for
 * each Bulk job. They never touch the connection. Their batches are bounded in bytes, so a slow
 * database slows the download and memory stays flat.
 *
 * <p>Every other thread, such as those for downloads, events and leases, is explained by the class
 * that starts it.
 */
@NullMarked
package io.sfmirror.threads;

import org.jspecify.annotations.NullMarked;
