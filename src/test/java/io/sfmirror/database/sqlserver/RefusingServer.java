package io.sfmirror.database.sqlserver;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.sfmirror.threads.Threads;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Speaks just enough of SQL Server's protocol, TDS, to answer every login with an error. So the
 * tests get the exceptions that the real driver makes of them. It has no TLS.
 */
final class RefusingServer implements AutoCloseable {
  private static final int HEADER = 8;
  private static final byte REPLY = 4;
  private static final byte LAST_PACKET = 1;
  private static final byte ERROR = (byte) 0xAA;
  private static final byte DONE = (byte) 0xFD;
  // Where the version and the encryption are; then version 16, and "not supported".
  private static final byte[] PRELOGIN = {0, 0, 11, 0, 6, 1, 0, 17, 0, 1, -1, 16, 0, 0, 0, 0, 0, 2};

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final AtomicInteger logins = new AtomicInteger();
  private final byte[] refusal;

  RefusingServer(int number, String message) throws IOException {
    byte[] text = message.getBytes(UTF_16LE);
    ByteBuffer reply = ByteBuffer.allocate(100 + text.length).order(LITTLE_ENDIAN);
    // The number, state, severity and text, and no server, procedure or line.
    reply
        .put(ERROR)
        .putShort((short) (14 + text.length))
        .putInt(number)
        .put((byte) 1)
        .put((byte) 16);
    reply.putShort((short) message.length()).put(text).putShort((short) 0).putInt(0);
    reply.put(DONE).putShort((short) 2).putShort((short) 0).putLong(0);
    refusal = Arrays.copyOf(reply.array(), reply.position());
    Threads.daemon("refusing-server", this::serve).start();
  }

  /** With the driver's defaults, which demand TLS. */
  String url() {
    return "jdbc:sqlserver://127.0.0.1:" + listener.getLocalPort() + ";databaseName=crm";
  }

  String urlWithoutTls() {
    return url() + ";encrypt=false";
  }

  /** How often a client has sent its password. */
  int logins() {
    return logins.get();
  }

  private void serve() {
    while (!listener.isClosed()) {
      try (Socket client = listener.accept()) {
        skipMessage(client);
        send(client, PRELOGIN);
        skipMessage(client);
        logins.incrementAndGet();
        send(client, refusal);
      } catch (IOException e) {
        // The client has hung up, or the test is over.
      }
    }
  }

  private static void skipMessage(Socket client) throws IOException {
    DataInputStream in = new DataInputStream(client.getInputStream());
    byte[] header = new byte[HEADER];
    do {
      in.readFully(header);
      in.skipNBytes(ByteBuffer.wrap(header).getShort(2) - HEADER);
    } while ((header[1] & LAST_PACKET) == 0);
  }

  private static void send(Socket client, byte[] body) throws IOException {
    ByteBuffer packet = ByteBuffer.allocate(HEADER + body.length);
    packet.put(REPLY).put(LAST_PACKET).putShort((short) packet.capacity()).putInt(0x100).put(body);
    client.getOutputStream().write(packet.array());
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
