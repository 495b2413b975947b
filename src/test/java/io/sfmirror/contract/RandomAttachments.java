package io.sfmirror.contract;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.Scenario;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An org's attachments, with personal data, and what happens to them by the throw of a die. */
final class RandomAttachments {
  private static final int MOST_CHANGES = 3;

  private final Scenario s;
  private final Random random;
  private final FilesOnDisk files;
  private final OrgObject attachments;
  private final Map<String, String> contents = new HashMap<>();
  private final Set<String> withheld = new TreeSet<>();
  private boolean isScoreHidden;

  RandomAttachments(Scenario s, Random random) {
    this.s = s;
    this.random = random;
    files = new FilesOnDisk(s);
    attachments = files.org.attachments;
    Stream.of("Score__c:int", "Email__c:email:80", "Secret__c:string:80")
        .map(Describes::field)
        .forEach(attachments::putField);
    s.top.put("objects", "[Attachment]");
    IntStream.range(0, 8).forEach(i -> insert());
  }

  FilesOnDisk files() {
    return files;
  }

  List<Map<String, String>> liveRows() {
    return attachments.rows().stream().filter(row -> row.get("IsDeleted").equals("false")).toList();
  }

  String contentsOf(String id) {
    return contents.get(id);
  }

  String anyId() {
    List<Map<String, String>> rows = liveRows();
    return rows.size() < 3 ? insert() : rows.get(random.nextInt(rows.size())).get("Id");
  }

  /** At times none, so that a sync finds nothing to read. */
  void changeSomeRows() {
    for (int left = random.nextInt(MOST_CHANGES + 1); left > 0; left--) {
      s.passMinutes(1);
      switch (random.nextInt(7)) {
        case 0, 1 -> insert();
        case 2 -> attachments.delete(anyId());
        case 3 -> attachments.hardDelete(anyId());
        case 4 -> replaceContents(anyId());
        default -> attachments.update(anyId(), values());
      }
    }
  }

  /** Returns the Id of the row, whose value has changed or which is no longer shared. */
  String changeSilently() {
    String id = anyId();
    if (random.nextBoolean()) {
      attachments.changeSilently(id, values());
    } else {
      attachments.setVisible(id, false);
    }
    return id;
  }

  boolean isScoreHidden() {
    return isScoreHidden;
  }

  void hideOrShowScore() {
    isScoreHidden = !isScoreHidden;
    if (isScoreHidden) {
      attachments.hideField("Score__c");
    } else {
      attachments.putField(Describes.field("Score__c:int"));
    }
  }

  void withholdOrDeliver() {
    if (withheld.isEmpty()) {
      withheld.addAll(List.of(anyId(), insert()));
      withheld.forEach(id -> attachments.setDeliverable(id, false));
    } else {
      withheld.forEach(id -> attachments.setDeliverable(id, true));
      withheld.clear();
    }
  }

  void refuseADownload() {
    String id = anyId();
    replaceContents(id);
    s.hook(
        (request, normal) ->
            FilesOnDisk.bodyOf(id).test(request)
                ? new Refusal("INSUFFICIENT_ACCESS", "No").replyTo(request)
                : normal.get());
  }

  void endAllFaults() {
    s.endFault();
    if (isScoreHidden) {
      hideOrShowScore();
    }
    if (!withheld.isEmpty()) {
      withholdOrDeliver();
    }
  }

  private String insert() {
    String id = attachments.insert(values());
    replaceContents(id);
    return id;
  }

  private void replaceContents(String id) {
    s.passMinutes(1);
    contents.put(id, "Contents " + random.nextInt(1000));
    files.org.replaceAttachment(id, FileBody.of(contents.get(id)));
  }

  private Map<String, String> values() {
    int number = random.nextInt(1000);
    return Map.of(
        "Name",
        "File " + number,
        "Score__c",
        "" + number,
        "Email__c",
        number + "@private.example",
        "Secret__c",
        "private " + number);
  }
}
