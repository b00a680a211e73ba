#include "objects.h"

#include <utility>

#include "channels.h"
#include "page_file.h"

namespace hangsight::probe {
namespace {

// A program that replaces a communicator by its duplicate, for ever, must not keep them all.
constexpr std::uint32_t longest_lineage = 16;

void let_go(Slot object) {
  while (object != 0 && --tables->objects[object].holders == 0) {
    page->objects.rows[object].state = abi::ObjectState::vacant;
    page->objects.rows[object].id = 0;
    tables->objects.release(object);
    object = tables->objects[object].parent;
  }
}

}  // namespace

Slot add_object(Word handle, const abi::Object& object, Slot parent) {
  auto& objects = tables->objects;
  // One without a handle is filed under its id, so that they do not all share a chain.
  const Slot slot = objects.insert(handle != 0 ? handle : ~object.id);
  if (slot == 0) {
    ++page->header.unseen_objects;
    return 0;
  }
  objects[slot] = {.holders = 1};
  ++repeat_era;  // its handle may be that of one whose end went unseen
  if (parent != 0 && objects[parent].depth < longest_lineage) {
    objects[slot].parent = parent;
    objects[slot].depth = objects[parent].depth + 1;
    ++objects[parent].holders;
  }
  page->objects.rows[slot] = object;
  keep_order();
  page->objects.rows[slot].state = abi::ObjectState::live;
  page->objects.used = objects.used();
  return slot;
}

abi::Object copy_of(Slot parent, abi::CallId made_by) {
  const abi::Object& from = page->objects.rows[parent];
  return {.id = as_object_id(mixed(from.id, ++tables->objects[parent].creations)),
          .parent = from.id,
          .size = from.size,
          .rank = from.rank,
          .remote_size = from.remote_size,
          .made_by = static_cast<std::uint16_t>(made_by + 1),
          .side = from.side};
}

void name_object(Slot object, std::string_view name) {
  auto& field = page->objects.rows[object].name;
  if (name.size() >= field.size()) name.remove_prefix(name.size() - field.size() + 1);
  write_text(field, name);
}

void free_object(Slot object) {
  if (page->objects.rows[object].state != abi::ObjectState::live) return;
  page->objects.rows[object].state = abi::ObjectState::freed;
  ++repeat_era;
  close_channels(object);
  tables->objects.unlink(object);
  auto& lately = tables->lately_freed;
  let_go(std::exchange(lately[tables->frees++ % lately.size()], object));
}

}  // namespace hangsight::probe
