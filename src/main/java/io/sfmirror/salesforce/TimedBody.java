package io.sfmirror.salesforce;

import io.sfmirror.model.MirrorException;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A response body that fails when it stalls. The JDK's own time-out ends with the headers. */
final class TimedBody extends InputStream implements HttpResponse.BodySubscriber<InputStream> {
  private static final int READ_AHEAD = 32;

  private record Item(List<ByteBuffer> buffers, boolean last, @Nullable Throwable failure) {}

  private final BlockingQueue<Item> items = new LinkedBlockingQueue<>();
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private final Deque<ByteBuffer> buffers = new ArrayDeque<>();
  private final Duration timeout;
  private boolean ended;

  TimedBody(Duration timeout) {
    this.timeout = timeout;
  }

  @Override
  public CompletionStage<InputStream> getBody() {
    return subscription.thenApply(subscribed -> this);
  }

  @Override
  public void onSubscribe(Flow.Subscription offered) {
    subscription.complete(offered);
    offered.request(READ_AHEAD);
  }

  @Override
  public void onNext(List<ByteBuffer> next) {
    items.add(new Item(next, false, null));
  }

  @Override
  public void onError(Throwable failure) {
    subscription.completeExceptionally(failure);
    items.add(new Item(List.of(), true, failure));
  }

  @Override
  public void onComplete() {
    items.add(new Item(List.of(), true, null));
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    while (buffers.isEmpty() || !buffers.element().hasRemaining()) {
      if (buffers.poll() == null) {
        if (ended) {
          return -1;
        }
        awaitMore();
      }
    }
    int count = Math.min(length, buffers.element().remaining());
    buffers.element().get(target, offset, count);
    return count;
  }

  private void awaitMore() throws IOException {
    Item item;
    try {
      item = items.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw MirrorException.stopped();
    }
    if (item == null) {
      throw new HttpTimeoutException("no data within salesforce.readTimeout");
    }
    if (item.failure != null) {
      // Keeps failing, in case a reader swallows the first exception.
      items.add(item);
      throw new IOException("the connection broke: " + item.failure.getMessage(), item.failure);
    }
    buffers.addAll(item.buffers);
    ended = item.last;
    subscription.join().request(1);
  }

  @Override
  public void close() {
    // Cancelling closes the connection, which a finished exchange should leave for the next one.
    if (!ended && items.stream().noneMatch(Item::last)) {
      subscription.join().cancel();
    }
  }
}
