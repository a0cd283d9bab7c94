#pragma once
#define JOIN_(a, b) a##_##b
#define JOIN(a, b) JOIN_(a, b)
