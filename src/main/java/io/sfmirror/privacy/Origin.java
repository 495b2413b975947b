package io.sfmirror.privacy;

/**
 * A field whose value shows in another.
 *
 * @param field where the value comes from
 * @param how completes "the other field ...", and is followed by this field's name
 */
record Origin(FieldRef field, Link link, Rows rows, String how) {
  /** How the value gets from the origin into the other field. */
  enum Link {
    /** Unchanged, so equal hashes would join. */
    COPY,
    /** Changed, or together with other values. */
    MIXED,
    /** The origin is a part of the other field, as LastName is of Name. */
    FROM_PART,
    /** The other field is a part of the origin. */
    FROM_WHOLE,
    /**
     * A formula reads the origin, which the user cannot see. So it is not known what that reads in
     * turn.
     */
    UNSEEN
  }

  /** Which rows are concerned. */
  enum Rows {
    /** The origin is in the same row. */
    SAME,
    OTHER,
    /** Only the rows of person accounts, whose Account and Contact are one record. */
    OF_PERSON_ACCOUNTS
  }
}
