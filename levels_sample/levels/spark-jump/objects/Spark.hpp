#pragma once

struct Spark {
    void step();
};
