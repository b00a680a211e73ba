#include "wire/connection.h"

#include <fmt/core.h>

#include <algorithm>

#include "wire/credential.h"

namespace hangsight::wire {
namespace {

constexpr const char* credential_topic = "credential";
constexpr const char* refusal_topic = "refused";

// A refusal comes from a peer that has proved nothing, and goes to a terminal or a log.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text;
}

}  // namespace

Connection::Connection(Loop& loop, Terms terms, std::weak_ptr<Owner> owner)
    : loop_(loop), terms_(std::move(terms)), owner_(std::move(owner)) {}

void Connection::start(Descriptor socket) {
  const auto calling = [weak = weak_from_this()](auto method) {
    return [weak, method](auto&& argument) {
      if (const auto self = weak.lock())
        std::invoke(method, *self, std::forward<decltype(argument)>(argument));
    };
  };
  channel_ = Channel::start(loop_, terms_.tls, std::move(socket),
                            {.secured = calling(&Connection::on_secured),
                             .received = calling(&Connection::on_message),
                             .ended = calling(&Connection::on_ended)});
  set_deadline();
}

void Connection::drop() {
  if (channel_) channel_->drop();
  channel_.reset();
  deadline_.reset();
}

void Connection::send(Message message) {
  if (!channel_) return;
  const std::size_t most = trust_ == Trust::full ? terms_.limits.backlog : terms_.limits.untrusted_backlog;
  if (channel_->backlog() > most) {
    return channel_->abort(fmt::format("the other end has left more than {} bytes unread", most));
  }
  if (unanswered_ > 0) --unanswered_;
  channel_->send(message, terms_.limits.message);
}

void Connection::close() {
  if (!channel_) return;
  channel_->finish("the link was closed");
  if (!deadline_) set_deadline();
}

void Connection::set_deadline() {
  const Duration deadline = terms_.limits.handshake_deadline;
  deadline_ = loop_.after(deadline, [this, deadline] {
    channel_->abort(fmt::format("no handshake within {}; one end, or its munged, is stopped or overloaded",
                                clock_text(deadline)));
  });
}

// While munged hangs, work piles up for connections that have long been given up. It is skipped.
template <class Work, class Done>
void Connection::ask_munged(const Work& work, const Done& done) {
  loop_.background().run(
      [weak = weak_from_this(), work]() -> decltype(work()) {
        if (weak.expired()) return failure("given up");
        return work();
      },
      [weak = weak_from_this(), done](const auto& result) {
        if (const auto self = weak.lock(); self && self->channel_) done(result);
      });
}

void Connection::on_secured(const std::string& binding) {
  binding_ = binding;
  if (is_server()) return channel_->receive(terms_.limits.greeting);
  ask_munged([munge = terms_.munge_socket, binding] { return make_credential(munge, Role::client, binding); },
             [this](const Result<std::string>& credential) {
               if (!credential) return channel_->abort(credential.error());
               channel_->send({credential_topic, *credential}, terms_.limits.greeting);
               channel_->receive(terms_.limits.greeting);
             });
}

void Connection::on_greeting(const Message& greeting) {
  channel_->pause();
  if (greeting.topic == refusal_topic && !is_server()) {
    return channel_->abort("it refused us: " + printable(greeting.body));
  }
  if (greeting.topic != credential_topic) return refuse("the first message is not a credential");
  ask_munged(
      [munge = terms_.munge_socket, binding = binding_, credential = greeting.body,
       server = is_server()]() -> Result<Introduction> {
        const auto uid = check_credential(munge, server ? Role::client : Role::server, binding, credential);
        if (!uid) return failure(uid.error());
        if (!server) return Introduction{.uid = *uid};
        const auto reply = make_credential(munge, Role::server, binding);
        if (!reply) return failure(reply.error());
        return Introduction{.uid = *uid, .reply = *reply};
      },
      [this](const Result<Introduction>& introduction) { on_introduced(introduction); });
}

void Connection::on_introduced(const Result<Introduction>& introduction) {
  if (!introduction) return refuse(introduction.error());
  const auto owner = owner_.lock();
  const auto trust = owner->admit(introduction->uid);
  if (!trust) return refuse(trust.error());
  if (is_server()) channel_->send({credential_topic, introduction->reply}, terms_.limits.greeting);
  peer_uid_ = introduction->uid;
  trust_ = *trust;
  deadline_.reset();
  channel_->receive(trust_ == Trust::full ? terms_.limits.message : terms_.limits.untrusted_message);
  owner->opened(shared_from_this());
}

void Connection::refuse(const std::string& reason) {
  if (!is_server()) return channel_->abort(reason);
  channel_->send({refusal_topic, reason}, terms_.limits.greeting);
  channel_->finish(reason);
}

void Connection::on_message(Message message) {
  if (!trust_) return on_greeting(message);
  if (trust_ == Trust::limited && ++unanswered_ > terms_.limits.unanswered) {
    return channel_->abort(fmt::format("more than {} questions await an answer", terms_.limits.unanswered));
  }
  owner_.lock()->received(shared_from_this(), std::move(message));
}

void Connection::on_ended(const std::string& reason) {
  drop();
  owner_.lock()->ended(shared_from_this(), reason);
}

}  // namespace hangsight::wire
