package io.sfmirror.target;

import io.sfmirror.rows.ErasureEntry;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The record of all erasures in the schema. */
public interface StoredErasures {
  /**
   * Keeps the records out of every table of the object from now on, and notes that these tables may
   * still have them.
   */
  void block(String object, List<String> tables, List<String> ids);

  /** Lets the next sync of each table read the records again. Returns those that were blocked. */
  List<String> unblock(String object, List<String> tables, List<String> ids);

  /** By table name, the object of each table that may still have a blocked record. */
  Map<String, String> unfinishedTables();

  /** Adds the entries that are new, as yet to be followed up. */
  void add(Collection<ErasureEntry> entries);

  /** Those whose request still stands. A sync may have found them while someone undid it. */
  List<ErasureEntry> notUndone(Collection<ErasureEntry> entries);

  /** The requests with an entry for which no sync has searched the tables yet. */
  List<String> requestsToFollowUp();

  void setFollowedUp(Collection<ErasureEntry> entries, boolean followedUp);

  List<ErasureEntry> ofRequests(List<String> requests);

  List<ErasureEntry> ofRecords(List<String> ids);

  /** Removes all their entries. */
  void forget(List<String> requests);
}
