package io.sfmirror.database.load;

import io.sfmirror.database.schema.Part;

/** A batch that waits in the heap as Java values. */
public abstract class TypedBatch extends TypedRows implements RowBatch {
  protected TypedBatch(Part part) {
    super(part);
  }

  @Override
  public boolean isFull(int limit) {
    return size() >= limit;
  }
}
