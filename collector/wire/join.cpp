#include <unistd.h>

#include <array>

#include "wire/link.h"

namespace hangsight {
namespace {

// Two ends, numbered 0 and 1. Each event goes through the loop, as it would through a socket.
class Pair : public std::enable_shared_from_this<Pair> {
 public:
  Pair(Loop& loop, LinkHandlers one, LinkHandlers other)
      : loop_(loop), handlers_{std::move(one), std::move(other)} {}

  void open() {
    for (const std::size_t side : {0, 1}) {
      ends_[side] = std::make_shared<End>(weak_from_this(), side);
      later([this, side] { call_if_set(handlers_[side].opened, ends_[side]); });
    }
  }

 private:
  class End : public Link {
   public:
    End(std::weak_ptr<Pair> pair, std::size_t side) : pair_(std::move(pair)), side_(side) {}
    void send(Message message) override {
      if (const auto pair = pair_.lock()) pair->send_to(1 - side_, std::move(message));
    }
    void close() override {
      if (const auto pair = pair_.lock()) pair->close_from(side_);
    }
    std::uint32_t peer_uid() const override { return geteuid(); }

   private:
    std::weak_ptr<Pair> pair_;
    std::size_t side_;
  };

  void later(std::function<void()> event) {
    loop_.post([weak = weak_from_this(), event = std::move(event)] {
      if (const auto alive = weak.lock()) event();
    });
  }

  void send_to(std::size_t side, Message message) {
    if (closed_by_[0] || closed_by_[1]) return;
    later([this, side, message = std::move(message)]() mutable {
      if (!closed_by_[side]) call_if_set(handlers_[side].received, ends_[side], std::move(message));
    });
  }

  void close_from(std::size_t closer) {
    if (std::exchange(closed_by_[closer], true) || closed_by_[1 - closer]) return;
    for (const std::size_t side : {0, 1}) {
      later([this, side] { call_if_set(handlers_[side].closed, ends_[side], "the link was closed"); });
    }
  }

  Loop& loop_;
  std::array<LinkHandlers, 2> handlers_;
  std::array<LinkPtr, 2> ends_;
  std::array<bool, 2> closed_by_{};
};

}  // namespace

Subscription join(Loop& loop, LinkHandlers one, LinkHandlers other) {
  auto pair = std::make_shared<Pair>(loop, std::move(one), std::move(other));
  pair->open();
  return pair;
}

}  // namespace hangsight
